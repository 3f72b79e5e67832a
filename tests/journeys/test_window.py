def test_starts(desk):
    assert "Drop your files here" in desk.text()
    desk.view.grab().save("/tmp/window/s.png")
