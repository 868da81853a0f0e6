def run(project):
    project.reports("index.html").write_text("")
