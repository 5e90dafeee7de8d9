"""The Active Appearance Model of Gross et al. (2007): its mesh, model and fitter."""
