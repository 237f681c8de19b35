"""KAXAI's GAN: two small networks, and the two filters that its rows then pass."""
