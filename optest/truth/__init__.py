"""What an op's outputs and gradients must be, and how far off a correct kernel can be."""
