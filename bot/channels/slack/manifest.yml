display_information:
  name: dawbot
  description: Attach a table, ask in English, get figures, models and charts.
features:
  agent_view:
    agent_description: Attach a table, such as a CSV or Excel file, and ask about it in your own words.
  app_home:
    home_tab_enabled: false
    # Without these two, Slack lets nobody send the bot a direct message.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: dawbot
    always_online: false
  shortcuts:
    - name: Analyse this file
      type: message
      callback_id: analyse_file
      description: Read this message's table, and answer questions about it in the thread.
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write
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
      - mpim:history
      - mpim:read
      - reactions:write
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - assistant_thread_started
      - file_deleted
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
