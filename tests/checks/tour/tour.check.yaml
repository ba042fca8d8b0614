name: Every kind of step, with "quotes" and `ticks`
vars:
  who: O'Neil "{x}" \ ${unique}
setup: echo ${who}
steps:
  - open: /index.html
  - expect_title: Tour
  - fill: Name
    value: ${who}
  - expect: Name
    value: ${who}
  - click: Leave
  - dialog: accept
  - expect: css=[role=status]
    text: Bye ${who}
  - select: Plan
    value: Team
  - check: Terms
  - expect: Terms
    state: checked
  - upload: Logo
    value: index.html
  - expect: index.html
  - mock: GET /api/total
    status: 503
  - click: button “Total”
  - expect_request: GET /api/total 503
  - expect: Got 503
  - hover: Menu
  - expect: status "Hovered"
  - click: Menu
    clicks: 2
  - expect: Twice
  - click: link "Rows"
  - expect_download: "*.csv"
  - expect: cell "A\*"
    count: 1
  - remember: testid=code
    name: code
  - click: button "Drop"
    in: row "${code}"
  - expect_no: row "Ada"
  - expect: row
    count: 1
  - expect: button "Drop"
    state: disabled
  - emulate: dark
  - viewport: 500x600
  - expect_js: "innerWidth === 500 && matchMedia('(prefers-color-scheme: dark)').matches"
  - request: GET /missing
    status: 404
  - click: link "Another"
  - switch_tab: t2
  - expect_url: /index.html?second
  - type: ab
    into: Name
  - press: Backspace
  - expect: Name
    value: a
