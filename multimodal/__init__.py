"""Examples that turn folders of PDFs into tables, on Sail."""
