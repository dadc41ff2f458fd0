"""The models that embed and rerank, in onnxruntime."""
