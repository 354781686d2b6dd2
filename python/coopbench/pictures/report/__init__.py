"""One self-contained HTML page: the comparison, verdict, pictures, tables, hardware and method."""
