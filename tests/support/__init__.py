"""What the tests share. tests/conftest.py offers most of it as fixtures."""
