"""Reading historian exports as they come: any layout, dialect and container."""
