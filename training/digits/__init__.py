"""Makes the weights of `tercet.models.ocr.networks` from rendered fonts."""
