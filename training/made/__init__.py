"""Random pages whose regions are known, set by Chromium, LaTeX and LibreOffice."""
