"""What is downloaded or called: the embedder and the OCR engine."""
