"""The regressions and latent-variable models that CoCo+ fits."""
