title: Five sentiment papers, re-run
author: the sentlib maintainers
copyright: "2027"
only_build_toc_files: false
exclude_patterns: [_build, "**.ipynb_checkpoints", "docs/*.ipynb"]
bibtex_bibfiles: [references.bib]

# sentlib.book.extension executes every notebook at each build, with training off.
execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  use_repository_button: false
  home_page_in_navbar: true

sphinx:
  extra_extensions:
    - sentlib.book.extension
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
  config:
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      home_page_in_toc: true
