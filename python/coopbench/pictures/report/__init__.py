"""One self-contained HTML page: the verdict, pictures, tables, hardware and method."""
