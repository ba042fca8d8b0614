name: The delete action removes those who are ticked
login: login.yaml
setup:
  - request: POST /reset/
steps:
  - open: /admin/auth/user/
  - check: checkbox
    in: row "grace"
  - select: Action
    value: Delete selected users
  - click: button "Go"
  - click: button "Yes, I’m sure"
  - expect: row "alan"
  - expect_no: link "grace"
