# FlashAttention 4, as seen with 4.0.0b43 on Hopper.
version: 1
when: backend == "flash-attn" and version.flash_attn <= "4.0.0b43" and unused == nan
rules:
  - id: fa4-nan-in-the-last-page
    when: page_size == 128
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/flash-attn-last-page.md
    reason: A page that holds a whole tile is loaded whole. Its documentation asks for finite values there.
  - id: fa4-pages-behind-the-window
    when: freed_pages
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/flash-attn-pages-behind-window.md
    reason: The tile in which the window begins is loaded whole, with the pages that lie before the window.
