"""PDF. pypdf reads the text, and pdfplumber, from the extra `pdf`, the layout."""
