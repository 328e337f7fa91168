"""Generated tweets about two made-up companies, with events planted in them."""
