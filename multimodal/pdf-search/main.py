# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "babel==2.19.0", "charset-normalizer==3.5.3", "faiss-cpu==1.15.1", "filelock==4.7.0", "fonttools==4.69.1",
#     "fpdf2==2.9.0", "fsspec==2026.9.0", "huggingface-hub==1.33.0", "numpy==2.4.6", "onnx==1.24.0",
#     "onnxruntime==1.32.0", "opencv-python-headless==5.0.0.93", "pikepdf==10.13.0.post1", "pillow==13.0.0",
#     "psutil==7.2.2", "pyarrow==27.0.0", "pypdfium2==5.15.2", "pysail==0.7.2", "pyspark-client==4.1.3",
#     "pystemmer==3.1.0", "python-stdnum==2.2", "rapidocr==3.10.0", "regex==2026.12.23", "s3fs==2026.9.0",
#     "safetensors==0.8.0", "starlette==1.11.2", "tokenizers==0.22.2", "tqdm==4.70.2", "uvicorn==0.58.0",
#     "watchfiles==1.3.0",
# ]
#
# [tool.uv]
# exclude-newer = "2026-12-25T00:00:00Z"
# ///
"""Search a folder of PDFs by meaning and by keyword. With no arguments, a demo on four small documents.

    uv run main.py serve FOLDER

This only launches the library. The code is in src/sail_pdf/search.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).resolve().parent
PLACES = [HERE.parent.parent / "src", HERE, HERE / "src"]
sys.path[:0] = [str(place) for place in PLACES if (place / "sail_pdf").is_dir()]
if not find_spec("sail_pdf"):
    sys.exit(
        "error: this launcher needs its library: copy the folder src/sail_pdf of the repository beside it. "
        "For one file that stands alone, copy multimodal/pdf-search/template.py."
    )

from sail_pdf.search.main import main  # noqa: E402

__all__ = ["main"]

if __name__ == "__main__":
    main()
