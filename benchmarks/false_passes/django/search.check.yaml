name: Search finds a user by email
login: login.yaml
setup:
  - request: POST /reset/
steps:
  - open: /admin/auth/user/
  - fill: textbox "Search"
    value: ecarg
  - press: Enter
  - expect: row "grace"
  - expect_no: link "alan"
