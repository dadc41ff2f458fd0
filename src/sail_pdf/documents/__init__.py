"""Opening and rendering PDFs. The only user of PDFium."""
