"""The statistics that the analyses share."""
