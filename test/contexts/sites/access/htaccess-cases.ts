const BASIC = 'AuthType Basic\nAuthName staff\nAuthUserFile /dev/null\n';
const OUTSIDERS = 'RewriteEngine On\nRewriteCond %{REMOTE_ADDR} !^127\\.\n';

/** A folder's .htaccess, whether an outsider is refused, and the .htaccess of the folder above if it has one. */
export const HTACCESS_CASES: [text: string, isRefused: boolean, above?: string][] = [
  ['Options -Indexes\n# Require all denied', false],
  ['Require all denied', true],
  ['Require all granted', false],
  ['  require   local\r\n', true],
  ['Require ip 10.0.0.0/8 \\\n  127.0.0.1', true],
  [`${BASIC}Require valid-user`, true],
  [`${BASIC}Require valid-user\nRequire local`, true],
  [`${BASIC}Require valid-user\nRequire all granted`, false],
  ['<RequireAll>\nRequire all granted\nRequire not ip 203.0.113.9\n</RequireAll>', false],
  ['<RequireAll>\nRequire all granted\nRequire local\n</RequireAll>', true],
  ['<RequireAll>\nRequire all granted\n<RequireNone>\nRequire ip 203.0.113.9\n</RequireNone>\n</RequireAll>', false],
  [
    'SetEnvIfNoCase User-Agent scraper bad\n<RequireAll>\nRequire all granted\nRequire not env bad\n</RequireAll>',
    false,
  ],
  ['SetEnvIf Remote_Addr ^127 inside\nRequire env inside', true],
  ['SetEnvIf Request_URI html$ open\nRequire env open', false],
  [`Require expr "%{REMOTE_ADDR} == '127.0.0.1'"`, true],
  ['Require method GET POST', false],
  ['Deny from all', true],
  ['Order deny,allow\nDeny from all\nAllow from 127.0.0.1', true],
  ['Order allow,deny\nAllow from 127.0.0.1', true],
  ['Order Allow,Deny\nAllow from all\nDeny from 203.0.113.9', false],
  ['Order deny,allow\nDeny from all\nAllow from all', false],
  ['Order allow,deny\nAllow from all\nDeny from all', true],
  ['SetEnvIf User-Agent scraper bad\nOrder allow,deny\nAllow from all\nDeny from env=bad', false],
  [`${BASIC}Require valid-user\nOrder deny,allow\nDeny from all\nAllow from 127.0.0.1\nSatisfy any`, true],
  ['<Files "secret.html">\nRequire all denied\n</Files>', false],
  ['<FilesMatch "\\.(log|ini)$">\nOrder allow,deny\nDeny from all\n</FilesMatch>', false],
  ['<LimitExcept GET POST>\nRequire all denied\n</LimitExcept>', false],
  ['<Limit PUT DELETE>\nDeny from all\n</Limit>', false],
  ['<Limit GET POST>\nRequire local\n</Limit>', true],
  [
    '<IfModule mod_authz_core.c>\nRequire local\n</IfModule>\n<IfModule !mod_authz_core.c>\nAllow from all\n</IfModule>',
    true,
  ],
  ['<IfModule !mod_authz_core.c>\nDeny from all\n</IfModule>', false],
  ['<IfVersion < 2.4>\nDeny from all\n</IfVersion>', false],
  ['<IfVersion >= 2.4>\nRequire local\n</IfVersion>', true],
  [`<If "! -R '127.0.0.0/8'">\nRequire all denied\n</If>`, true],
  [`<If "-R '203.0.113.9'">\nRequire all denied\n</If>`, false],
  [`<If "-R '127.0.0.0/8'">\nRequire all granted\n</If>\n<Else>\nRequire all denied\n</Else>`, true],
  [`<If "%{HTTP_HOST} == 'staging.test'">\nRequire all denied\n</If>`, false],
  ['RewriteEngine On\nRewriteCond %{REMOTE_ADDR} !^127\\.\nRewriteRule .* - [F,L]', true],
  ['RewriteEngine On\nRewriteCond %{REMOTE_ADDR} ^203\\.\nRewriteRule .* - [F]', false],
  ['RewriteEngine On\nRewriteCond %{REMOTE_ADDR} !^127\\.\nRewriteRule ^admin - [F]', false],
  ['', true, `${OUTSIDERS}RewriteRule ^inner/ - [F]`],
  ['', true, `${OUTSIDERS}RewriteRule ^/?(drafts|inner)(/.*)?$ - [R=403,L]`],
  ['', false, `${OUTSIDERS}RewriteRule ^inner/other/ - [F]`],
  ['', false, `${OUTSIDERS}RewriteRule ^inner/?$ - [F]`],
  [`${OUTSIDERS}RewriteCond %{REQUEST_URI} !/sorry\\.html$\nRewriteRule ^(.*)$ /sorry.html [R=302,L]`, true],
  [`${OUTSIDERS}RewriteCond %{REQUEST_URI} !/inner/\nRewriteRule .* - [F]`, false],
  ['Options -Indexes', true, 'Require local'],
  ['Require all granted', false, 'Require local'],
  ['Require all granted', true, 'Deny from all'],
  ['Allow from all', false, 'Deny from all'],
  ['Satisfy any', false, `${BASIC}Require valid-user`],
];

/** A site with a page for each case, at `/N/inner/page.html`. */
export function htaccessSite() {
  const paths = HTACCESS_CASES.map((_, index) => `${index}/inner/page.html`);
  const files = HTACCESS_CASES.flatMap(([text, , above = ''], index) => [
    [`${index}/.htaccess`, above],
    [`${index}/inner/.htaccess`, text],
    [paths[index], `Case ${index}`],
  ]);
  const start = paths.map((path) => `<a href="${path}">case</a>`).join(' ');
  return { paths, files: { 'index.html': start, ...Object.fromEntries(files) } };
}
