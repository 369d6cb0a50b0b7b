"""The dashboard's pages, grouped by subject. Each module lists its routes in `PAGES`."""
