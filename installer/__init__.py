"""The Windows setup program: `python -m installer.build` and `python -m installer.smoke`."""
