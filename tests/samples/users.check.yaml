format: 1
name: An admin creates a user
tags: [smoke, users]
vars:
  email: ada-${unique}@example.test
  zip: 007
viewport: [375x812, 1280x720]
exclusive: users
timeout: 60
allow:
  - GET /legacy.css 404
setup: echo ready
teardown:
  - request: DELETE /api/users?email=${email}
steps:
  - open: /
  - click: link "Users"
  - fill: Email
    value: ${email}
  - fill: textbox "Zip"
    value: ${zip}
  - select: Country
    value: no
  - request: POST /api/notes
    body: {text: 12:30, price: 1.10, id: 007, done: false}
  - click: button "Add"
    in: dialog "New user"
  - expect_request: POST /api/users 201
  - reload
  - expect: row "${email}"
