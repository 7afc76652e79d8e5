# cuDNN 9.19 through its frontend 1.35.1, as seen on Hopper.
version: 1
when: backend == "cudnn-frontend" and version.cudnn_frontend < "1.36" and unused == nan
rules:
  - id: cudnn-nan-in-the-last-page
    when: kernel == "backend" and page_size > 1 and causal != none and not sinks
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/cudnn-frontend-unused-values.md
    reason: The values after a sequence's last key get a weight of 0, but are still multiplied.
  - id: cudnn-pages-behind-the-window
    when: kernel == "backend" and freed_pages
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/cudnn-frontend-unused-values.md
    reason: The tile in which the window begins is loaded whole, with the pages that lie before the window.
