"""The monthly and yearly work: recorded volumes, the outlook, extraneous water and the handover sheet."""
