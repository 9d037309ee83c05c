import { spawn } from 'node:child_process';

/** An opener that is still running after this long is taken to be the browser itself. */
const START_MS = 1500;

/** Whether a browser that is started here would appear before the user. */
export function hasBrowser(): boolean {
  return opener() !== undefined;
}

/** Resolves to whether it seems to have worked. */
export function openInBrowser(url: string): Promise<boolean> {
  const [command, ...args] = opener() ?? [];
  if (!command) return Promise.resolve(false);
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, START_MS, true);
    const end = (hasWorked: boolean): void => {
      clearTimeout(timer);
      resolve(hasWorked);
    };
    spawn(command, [...args, url], { stdio: 'ignore', detached: true })
      .on('error', () => end(false))
      .on('exit', (status) => end(status === 0))
      .unref();
  });
}

function opener(): string[] | undefined {
  const { BROWSER, SSH_CONNECTION, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return BROWSER === 'none' ? undefined : [BROWSER];
  if (SSH_CONNECTION) return undefined;
  if (process.platform === 'darwin') return ['open'];
  if (process.platform === 'win32' || WSL_DISTRO_NAME) return ['rundll32.exe', 'url.dll,FileProtocolHandler'];
  return DISPLAY || WAYLAND_DISPLAY ? ['xdg-open'] : undefined;
}
