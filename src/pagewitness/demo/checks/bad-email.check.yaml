name: An email that is taken is turned down
login: login.yaml
exclusive: users
steps:
  - click: button "Add user"
  - fill: Name
    value: Grace Again
  - fill: textbox "Email"
    value: grace@example.test
  - click: button "Create"
  - expect_request: POST /api/users 422
  - expect: That email is already in use.
