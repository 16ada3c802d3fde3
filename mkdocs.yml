site_name: Sluiceway
strict: true
hooks: [docs/site_files.py]
theme:
  name: mkdocs
  highlightjs: false # it would be loaded from the network
  color_mode: auto
  user_color_mode_toggle: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
