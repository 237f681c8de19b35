"""Pictures: networks, heat maps, masks and mixing. Only `networks` needs the deep extra."""
