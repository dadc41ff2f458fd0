"""The tuned reader: pixels in, ordered words out. It knows nothing of Spark or PDF. `page.read_page` is the way in."""

NAME = "tuned 3"
