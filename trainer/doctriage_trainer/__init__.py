"""Fitting, calibration, figures, reports and the synthetic corpus."""
