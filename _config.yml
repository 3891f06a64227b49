# Read by `calibayes build`, which stages the executed notebooks and then renders them with these settings.
# They are also the defaults of a reader's own book.
title: calibayes
author: the calibayes authors
copyright: "2027"
only_build_toc_files: true

execute:
  execute_notebooks: "off" # papermill is the only executor

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

sphinx:
  config:
    # Jupyter Book's own list also has Thebe, whose script calls another host.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
      - calibayes.book.extension
    use_jupyterbook_latex: false
    use_multitoc_numbering: false
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_bibfiles: [references.bib]
    bibtex_cite_id: "{key}"
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    html_context: {default_mode: auto}
    html_copy_source: false
    html_css_files: [outputs.css, site.css]
    html_extra_path: [_files]
    html_favicon: book/_static/icon.svg
    html_js_files: [scoreboard.js, site.js]
    html_show_search_summary: false # summaries are fetched, which a page opened from a file may not do
    html_static_path: [book/_static]
    html_theme_options:
      navbar_persistent: []
      search_bar_text: Search this book
      use_download_button: false
      use_fullscreen_button: false
    html_use_index: false
    html_domain_indices: false
    mathjax_path: mathjax.js
    myst_dmath_double_inline: true
    myst_heading_anchors: 3
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_use_rtype: false
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nb_render_markdown_format: myst
    # Other projects' types cannot be linked without the network.
    nitpick_ignore_regex: [["py:.*", "numpy\\..*|ndarray|DataFrame|InputError"]]
    numfig: false
