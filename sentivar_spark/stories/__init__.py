"""Finding what people talked about, and what it did to sentiment."""
