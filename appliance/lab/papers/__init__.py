"""The experiments of Jain et al. (1999) and of Gross et al. (2007), on any set of photographs."""
