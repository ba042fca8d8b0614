// What words on a page, and in its class names, are taken to mean. Python's are in rules/words.

export const TOAST = /toast|snack|notif|flash|alert/i;
export const BAD_CLASS = /error|danger|invalid|destructive|negative|warning|text-red/i;
export const GOOD_CLASS = /success|positive/i;
export const BUSY_CLASS = /(^|[\s_-])(spinner|loading|loader|skeleton)(\s|$|-border)/i;
export const BUSY_TEXT = /^(loading|please wait|加载中|请稍候)\W*$|^\p{L}+ing\b.{0,30}(…|\.\.\.)$|^(正在.{1,10}|.{1,10}中)(…|\.\.\.)$/iu;
export const NEGATION = /(\b(not|no|never|cannot|nicht|kein\w*|pas|non|não)|n't|failed to( be)?|не) $|[\p{L}]$|[未不没無无非] ?$/iu;
export const ONE_TIME = /one.?time|\bt?otp|\b[2m]fa|two.?factor|verif|authenticat|passcode|captcha|验证码|驗證碼|动态码|認証|確認コード/i;
export const ANY_CODE = /\bcode\b|código|код/i;
/** A code with no word before it, or one that lets somebody in. "Project code" is neither. */
export const LOGIN_CODE = /(^|\b(the|your|enter|digit|sms|text|e?mail|phone|app|device|user|login|log in|sign in|auth\w*|access|confirm\w*|activation|invit\w+|reset|pairing|secret|security|recovery|backup) )(code\b|código|код)/i;
export const EVERYDAY_CODE = /\b(post(al)?|zip|country|area|promo|coupon|discount|product|source|colou?r) ?code/gi;
export const STATE = /^(?!.*(?:not?|non|un|in)[-_][a-z]+$)(?:[\w-]+[-_])?(?:active|selected|checked|current|disabled)$/i;
