# Paste this at api.slack.com/apps > Create New App > From a manifest. docs/slack.md explains each scope.
display_information:
  name: policybot
  description: Short, cited answers from your policy documents.
  background_color: "#1f3a5f"
features:
  bot_user:
    display_name: policybot
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /policy
      description: Ask about a policy. Only you see the answer.
      usage_hint: How many days of leave do I get?
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - canvases:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - mpim:history
      - mpim:read
      - reactions:write
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_deleted
      - channel_left
      - file_change
      - file_deleted
      - file_shared
      - file_unshared
      - group_deleted
      - group_left
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
