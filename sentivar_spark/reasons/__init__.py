"""Foreground topics → distinct, verified, sized reasons."""
