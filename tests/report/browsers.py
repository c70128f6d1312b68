"""Real Chromium and Firefox, each through its WebDriver, with no network."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

NAMES = ("chromium", "firefox")


class Browser:
    def __init__(self, driver):
        self.driver, self.errors = driver, []
        driver.script.add_javascript_error_handler(lambda error: self.errors.append(error.text))

    def open(self, page, fragment="", width=1280):
        self.driver.get("about:blank")
        context = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=context, viewport={"width": width, "height": 800})
        self.driver.get(f"{page.as_uri()}#{fragment}")
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def shown(self, selector):
        """The elements that are displayed: those of the present view that are not folded away."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())"
        return self.run(script, selector)

    def texts(self, selector):
        script = "return arguments[0].map(each => each.textContent.trim())"
        return self.run(script, self.shown(selector))

    def click(self, selector, text=None):
        found = zip(self.shown(selector), self.texts(selector), strict=True)
        next(element for element, own in found if text in (None, own)).click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def style(self, selector, name):
        return self.driver.find_element(By.CSS_SELECTOR, selector).value_of_css_property(name)


@contextmanager
def started(name, downloads, is_dark=False, has_scripts=True):
    driver = {"chromium": _chromium, "firefox": _firefox}[name](str(downloads), is_dark, has_scripts)
    try:
        yield Browser(driver)
    finally:
        driver.quit()


def _program(name, variable=None):
    return (variable and os.environ.get(variable)) or shutil.which(name) or pytest.skip(f"{name} is not installed")


def _chromium(downloads, is_dark, has_scripts):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    for flag in ("headless", "no-proxy-server", "disable-background-networking", "disable-dev-shm-usage"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium has no sandbox for root
        options.add_argument("--no-sandbox")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.add_experimental_option("prefs", {"download.default_directory": downloads})
    driver = webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))
    scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not has_scripts})
    return driver


def _firefox(downloads, is_dark, has_scripts):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr"), True
    options.add_argument("--headless")
    preferences = {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "layout.css.prefers-color-scheme.content-override": 0 if is_dark else 1,
        "javascript.enabled": has_scripts,
    }
    for key, value in preferences.items():
        options.set_preference(key, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver", "MET_TEST_GECKODRIVER")))
