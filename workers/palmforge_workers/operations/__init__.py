"""What callers ask for: admit, list, browse, delete, upload, generate."""
