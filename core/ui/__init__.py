"""The dashboard's shell, filters and shared page parts."""
