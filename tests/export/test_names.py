from sail_pdf.export.names import mirrored_names


def test_names_never_collide():
    assert list(mirrored_names(["/in/a.pdf", "/in/a.PDF", "/in/sub/a.pdf"], []).values()) == ["a", "a_", "sub/a"]
