c.ServerApp.ip = "127.0.0.1"
c.ServerApp.port_retries = 0
c.ServerApp.allow_root = True
c.ServerApp.root_dir = "work"
c.ServerApp.terminado_settings = {"shell_command": ["/bin/sh"]}
c.LabApp.open_browser = False
c.LabApp.expose_app_in_browser = True

# Nothing calls home.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
