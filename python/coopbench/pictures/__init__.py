"""The pictures and the HTML report behind `coopbench plot` and `coopbench report`.

Data goes one way: reading -> runs -> points -> panels -> pictures -> output or report.
"""
