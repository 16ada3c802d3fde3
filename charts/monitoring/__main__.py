from charts.monitoring import files

for path, text in files.generated().items():
    path.write_text(text)
