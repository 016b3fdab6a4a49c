"""The calculator: a saved blend as one HTML page that runs offline in any browser.

Start with command.py, which implements `betonflow calculator`. data.py collects the model, its
messages and reference cases for the page, and page.py combines them with the template and scripts.
Among the scripts, page.js drives the page and blend.js repeats the blend's prediction.
"""
