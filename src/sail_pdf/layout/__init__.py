"""Words in, reading order out. It knows nothing of PDF, OCR models or Spark."""
