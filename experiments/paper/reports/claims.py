def draw(section):
    section.text("x")
