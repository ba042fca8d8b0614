name: Deleting a user removes that user
login: login.yaml
setup:
  - request: POST /reset/
steps:
  - open: /admin/auth/user/2/delete/
  - click: button "Yes, I’m sure"
  - expect: row "alan"
  - expect_no: link "grace"
