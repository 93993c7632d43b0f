"""All settings, and their loading from flags, the environment and one TOML file."""

from newsloom.settings.loading import Settings, load_settings

__all__ = ["Settings", "load_settings"]
