name: Secondary text is dark enough to read
steps:
  - open: /login
  - expect: Manage who is on your team.
  # Against white, a luminance of 0.183 gives the contrast of 4.5 that WCAG asks for.
  - expect_js: >-
      getComputedStyle(document.querySelector(".muted")).color.match(/\d+/g).slice(0, 3)
      .reduce((sum, part, i) => sum + [0.2126, 0.7152, 0.0722][i] * ((part / 255 + 0.055) / 1.055) ** 2.4, 0) <= 0.183
